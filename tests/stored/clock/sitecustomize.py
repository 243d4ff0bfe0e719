"""Stops the clock at STORED_NOW in every Python that has this folder on its path, so that nothing stored expires."""

import os
import time

time.time = lambda: float(os.environ["STORED_NOW"])
