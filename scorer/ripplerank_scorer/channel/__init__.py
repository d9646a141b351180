"""The local socket between the server and the scorer. It loads nothing slow, so the scorer can start early."""
