from decklore.cli.main import main

main()
