import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;

/** Takes a broker, and the bytes a second that Ripplerank may send and fetch. kafka-python cannot set quotas. */
void main(String[] args) throws Exception {
    var client = new ClientQuotaEntity(Map.of(ClientQuotaEntity.CLIENT_ID, "ripplerank"));
    var rates = List.of(
            new ClientQuotaAlteration.Op("producer_byte_rate", Double.valueOf(args[1])),
            new ClientQuotaAlteration.Op("consumer_byte_rate", Double.valueOf(args[2])));
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", args[0]))) {
        admin.alterClientQuotas(List.of(new ClientQuotaAlteration(client, rates))).all().get();
    }
}
