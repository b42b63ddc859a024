// Copies numbers that a shader wrote, and holds them to limits. `bounder.rs` says why.

layout(local_size_x = 64) in;

layout(std430) readonly buffer Source { uint given[]; };
layout(std430) buffer Bounded { uint bounded[]; };
uniform int job;
uniform uint count;
uniform uvec3 limits;
uniform uint first_element;
uniform bool restarts;
uniform bool has_first_instances;

const int INDICES = 0;
const int COMMANDS = 1;
const int INDEXED_COMMANDS = 2;

void bound_command(uint command) {
    uint first = min(given[4u * command + 2u], limits.x);
    uint first_instance = has_first_instances ? min(given[4u * command + 3u], limits.y) : 0u;
    uint start = 5u * command;
    bounded[start] = min(given[4u * command], limits.x - first);
    bounded[start + 1u] = min(given[4u * command + 1u], limits.y - first_instance);
    bounded[start + 2u] = first_element + first;
    // A command with indices has a base vertex before its first instance.
    bounded[start + 3u] = job == COMMANDS ? first_instance : 0u;
    bounded[start + 4u] = first_instance;
}

void main() {
    uint item = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    if (item >= count) {
        return;
    }
    if (job == INDICES) {
        bounded[item] = restarts && given[item] == 0xffffffffu ? given[item] : min(given[item], limits.x);
    } else if (job == COMMANDS || job == INDEXED_COMMANDS) {
        bound_command(item);
    } else {
        bounded[item] = min(given[item], limits[item]);
    }
}
