import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses new topics as managed clusters do: those with large messages, and some that keep them for ever. */
public class ManagedPolicy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata request) {
        var configs = request.configs();
        if (Integer.parseInt(configs.getOrDefault("max.message.bytes", "0")) > 2 << 20) {
            throw new PolicyViolationException("max.message.bytes must not exceed 2097152");
        }
        if (request.topic().startsWith("brief") && "-1".equals(configs.get("retention.ms"))) {
            throw new PolicyViolationException("retention.ms must be finite");
        }
    }

    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void close() {}
}
