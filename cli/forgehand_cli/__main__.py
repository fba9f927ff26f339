from forgehand_cli.main import app

app()
