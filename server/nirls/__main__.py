import sys

from nirls.cli.main import main

sys.exit(main())
