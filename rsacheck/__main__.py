from rsacheck.cli.main import main

main()
