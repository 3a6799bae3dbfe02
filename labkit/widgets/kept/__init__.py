"""What a student makes in a view, kept beside the notebook so that it outlasts the kernel."""
