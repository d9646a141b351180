"""A broker that also listens with TLS and SASL, and that checks permissions."""

import subprocess

import pytest
from kafka.admin import ScramMechanism, UserScramCredentialUpsertion

from ripplerank_ingest.kafka.settings import KafkaSettings
from tests.support.broker import Broker, free_ports, require_java
from tests.support.needs import program

PASSWORD = "correct-horse"


def make_certificate(folder, name):
    """A self-signed certificate for 127.0.0.1, and its key."""
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    options = "req -x509 -newkey rsa:2048 -nodes -days 2 -addext subjectAltName=IP:127.0.0.1"
    command = [
        program("openssl"),
        *options.split(),
        "-subj",
        f"/CN={name}",
        "-out",
        certificate,
        "-keyout",
        key,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return str(certificate), str(key)


class SecureBroker(Broker):
    """`alice` and the client certificate may do anything; `bob` can log in, and do what a test grants him."""

    def __init__(self, folder):
        super().__init__(folder)
        self.ports = dict(zip(["SSL", "SASL_PLAINTEXT", "SASL_SSL"], free_ports(3), strict=True))
        self.ca_file, _ = make_certificate(folder, "broker")
        self.cert_file, self.key_file = make_certificate(folder, "client")
        keystore = folder / "keystore.pem"
        keystore.write_text((folder / "broker.key").read_text() + (folder / "broker.pem").read_text())
        listeners = {"PLAINTEXT": self.port, "CONTROLLER": self.controller_port, **self.ports}
        self.settings = {
            "listeners": ",".join(f"{name}://127.0.0.1:{port}" for name, port in listeners.items()),
            "listener.security.protocol.map": ",".join(
                f"{name}:{name.replace('CONTROLLER', 'PLAINTEXT')}" for name in listeners
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.cert_file,
            "ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:alice;User:CN=client",
        }
        modules = "org.apache.kafka.common.security"
        for listener in "sasl_plaintext", "sasl_ssl":
            self.settings |= {
                f"listener.name.{listener}.plain.sasl.jaas.config": f"{modules}.plain.PlainLoginModule "
                f'required user_alice="{PASSWORD}" user_bob="{PASSWORD}";',
                f"listener.name.{listener}.scram-sha-512.sasl.jaas.config": f"{modules}.scram."
                "ScramLoginModule required;",
            }

    def client_settings(self, protocol, topic, **changes):
        """Settings that work with this protocol, but for the changes."""
        working = {"servers": f"127.0.0.1:{self.ports[protocol]}", "security_protocol": protocol}
        if protocol.endswith("SSL"):
            working["ca_file"] = self.ca_file
        if protocol == "SSL":
            working |= {"cert_file": self.cert_file, "key_file": self.key_file}
        else:
            working |= {"sasl_username": "alice", "sasl_password": PASSWORD}
        return KafkaSettings(topic=topic, **working | changes)


@pytest.fixture(scope="session")
def secure_broker(tmp_path_factory):
    require_java()
    with SecureBroker(tmp_path_factory.mktemp("kafka")) as broker, broker.admin() as admin:
        alice = UserScramCredentialUpsertion("alice", ScramMechanism.SCRAM_SHA_512, PASSWORD)
        admin.alter_user_scram_credentials([alice])
        yield broker
