"""The service's boundary: adapters import these modules and `errors`, and nothing else of the service."""
