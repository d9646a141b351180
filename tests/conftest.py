pytest_plugins = [
    "tests.support.broker",
    "tests.support.disk",
    "tests.support.sample",
    "tests.support.secure_broker",
]
