"""The command line and the web server."""
