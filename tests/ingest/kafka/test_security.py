import pytest
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from ripplerank_ingest import Producer
from ripplerank_ingest.kafka.follower import Follower
from ripplerank_ingest.kafka.settings import KafkaSettings, NotDelivered, TopicUnusable
from tests.support.secure_broker import PASSWORD
from tests.support.topics import catch_up, poll_until, read, reader

LINE = b'{"type":"page_deleted","url":"https://a.example/"}'


@pytest.mark.parametrize(
    ("protocol", "mechanism"),
    [("SSL", None), ("SASL_PLAINTEXT", None), ("SASL_SSL", "PLAIN"), ("SASL_SSL", "SCRAM-SHA-512")],
)
def test_events_go_in_and_come_out(secure_broker, protocol, mechanism):
    settings = secure_broker.client_settings(protocol, secure_broker.new_topic(), sasl_mechanism=mechanism)
    with Producer(settings) as producer, reader(settings) as follower:
        producer.send_lines(LINE)
        assert read(follower, 1)[0] == [LINE]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sasl_password": "wrong"}, "refused the login"),
        ({"sasl_password": "wrong", "sasl_mechanism": "SCRAM-SHA-512"}, "refused the login"),
        ({"sasl_mechanism": "SCRAM-SHA-256"}, "SASL mechanism"),
        ({"ca_file": None}, "certificate that is not trusted"),
        ({"sasl_username": "bob"}, "has not authorised this user"),
    ],
)
def test_a_refusal_names_its_cause_and_is_not_taken_for_an_outage(secure_broker, changes, message):
    settings = secure_broker.client_settings("SASL_SSL", secure_broker.new_topic(1), **changes)
    with reader(settings) as follower, pytest.raises(TopicUnusable, match=message):
        catch_up(follower)
    with Producer(settings) as producer, pytest.raises(NotDelivered, match=message):
        producer.send_lines(LINE)


def test_a_missing_client_certificate_is_named(secure_broker):
    settings = secure_broker.client_settings("SSL", "links", cert_file=None, key_file=None)
    with reader(settings) as follower, pytest.raises(TopicUnusable, match="client cert"):
        catch_up(follower)


def test_a_certificate_for_another_host_is_refused(secure_broker):
    servers = f"localhost:{secure_broker.ports['SASL_SSL']}"
    settings = secure_broker.client_settings("SASL_SSL", "links", servers=servers)
    with reader(settings) as follower, pytest.raises(TopicUnusable, match="not trusted"):
        catch_up(follower)


@pytest.mark.parametrize(
    ("listener", "changes", "message"),
    [
        ("SASL_SSL", {"security_protocol": "SASL_PLAINTEXT", "ca_file": None}, "speaks SASL_PLAINTEXT"),
        ("SASL_PLAINTEXT", {"security_protocol": "SASL_SSL"}, "speaks SASL_SSL"),
    ],
)
def test_a_broker_that_just_hangs_up_gets_a_hint(secure_broker, caplog, listener, changes, message):
    with reader(secure_broker.client_settings(listener, "links", **changes)) as follower:
        assert not poll_until(follower, lambda *_: message in caplog.text)[1].connected


def test_permission_to_read_the_topic_is_enough_to_follow_it_but_not_to_write(secure_broker):
    topic = secure_broker.new_topic(1)
    secure_broker.produce(topic, [LINE])
    pattern = ResourcePattern(ResourceType.TOPIC, topic)
    with secure_broker.admin() as admin:
        admin.create_acls([ACL("User:bob", "*", ACLOperation.READ, ACLPermissionType.ALLOW, pattern)])
    secure_broker.new_topic(1)  # The broker learns of changes in order, so by now it knows the permission.
    settings = secure_broker.client_settings("SASL_SSL", topic, sasl_username="bob")
    with reader(settings) as follower:
        values, fetch = catch_up(follower)
        follower.close(fetch.position)
    assert values == [LINE]
    with Producer(settings) as producer, pytest.raises(NotDelivered, match="Write to send"):
        producer.send_lines(LINE)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (KafkaSettings(""), "write it like 127.0.0.1:9092"),
        (KafkaSettings("127.0.0.1:kafka"), "write it like 127.0.0.1:9092"),
        (KafkaSettings("127.0.0.1:1", security_protocol="TLS"), "must be one of"),
        (KafkaSettings("127.0.0.1:1", ca_file="ca.pem"), "set Kafka's security protocol to SSL"),
        (KafkaSettings("127.0.0.1:1", sasl_password=PASSWORD), "does not log in"),
        (KafkaSettings("127.0.0.1:1", security_protocol="SASL_SSL"), "user name and a password"),
        (KafkaSettings("127.0.0.1:1", security_protocol="SSL", ca_file="gone.pem"), "gone.pem.*No such file"),
    ],
)
def test_settings_that_cannot_work_are_refused_at_once(settings, message):
    with pytest.raises(TopicUnusable, match=message):
        Follower(settings, None)


def test_the_password_is_not_shown_with_the_settings():
    assert PASSWORD not in repr(KafkaSettings("127.0.0.1:1", sasl_password=PASSWORD))
