"""Each module here lists its studies of accuracy in `STUDIES`."""
