"""What every figure is made of: views, screens, plots and controls."""
