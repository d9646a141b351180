"""The API's description in OpenAPI 3.1, made from the table of routes and the types that parse the requests."""
