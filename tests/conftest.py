pytest_plugins = ["tests.support.broker", "tests.support.sample", "tests.support.secure_broker"]
