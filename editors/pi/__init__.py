"""Carries the Pi extension into the wheel, as `bicameral.pi`."""
