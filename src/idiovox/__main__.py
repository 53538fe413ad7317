from idiovox.cli import main

main()
