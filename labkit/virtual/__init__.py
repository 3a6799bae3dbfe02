"""Virtual boards: cores, peripherals and panels. They run an image and know no app."""
