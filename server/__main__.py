from evoscope.server.cli import main

main()
