"""The measurements behind docs/speed.md. Each module's `report` prints its tables. Linux only."""
