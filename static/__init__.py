"""Scripts, styles and pictures that the browser loads."""
