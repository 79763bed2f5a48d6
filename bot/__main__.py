from nivaradi.bot.cli import main

main()
