from whenabouts.cli.main import main

main(prog_name="whenabouts")
