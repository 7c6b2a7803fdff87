#!/usr/bin/env python
from linkcard.cli import main

if __name__ == "__main__":
    main()
