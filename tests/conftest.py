pytest_plugins = ["tests.support.broker", "tests.support.secure_broker"]
