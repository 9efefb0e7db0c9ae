from gma_infra.cli import main

main()
