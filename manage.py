#!/usr/bin/env python
from settings.cli import main

if __name__ == "__main__":
    main()
