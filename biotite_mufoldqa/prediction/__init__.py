"""The sequence network: contact number, burial and secondary structure."""
