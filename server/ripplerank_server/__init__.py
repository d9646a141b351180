"""The HTTP and WebSocket API, and the explorer web page."""
