from freezegate.cli import main

raise SystemExit(main())
