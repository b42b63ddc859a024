layout(local_size_x = 1) in;

uniform float gain;

layout(std430) buffer Samples {
    uint calls;
    int length_seen;
    vec3 values[];
} samples;

void main() {
    atomicAdd(samples.calls, 1u);
    samples.length_seen = samples.values.length();
    if (int(gl_GlobalInvocationID.x) < samples.values.length()) {
        samples.values[gl_GlobalInvocationID.x] *= gain;
    }
}
