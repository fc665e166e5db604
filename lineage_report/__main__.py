from lineage_report.cli import main

main()
