"""GetSensorData logfiles: reading them, and publishing them without their landmarks."""
