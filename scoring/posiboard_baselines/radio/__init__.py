"""Scans of Wi-Fi, Bluetooth and cellular transmitters, and the radio maps made of them."""
