"""`python -m sctrnn_ros` is the sctrnn command."""

import sys

from sctrnn_ros.cli.main import main

sys.exit(main())
