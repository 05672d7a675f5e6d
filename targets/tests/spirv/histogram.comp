#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(constant_id = 0) const int ROUNDS = 3;

struct Sample { int unread; ivec3 position; uint weights[2]; };
struct Unused { int first; ivec2 second; };

layout(std430, binding = 0) readonly buffer Samples { Sample samples[]; };
layout(std430, binding = 1) buffer Bins { uint total; ivec3 sums[]; };
layout(std430, set = 1, binding = 0) buffer Spare { int spare; };
layout(binding = 2) uniform Settings { int dead; Unused partly[2]; int scale; };
layout(push_constant) uniform Push { uint skipped; uint mask; };

uint calls = 0u;

ivec3 weigh(Sample s, inout uint weight) {
    calls++;
    if (s.weights[0] == 0u) {
        return ivec3(0);
    }
    weight += s.weights[calls & 1u] & mask;
    return s.position.zyx * scale;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id >= samples.length()) {
        return;
    }
    ivec3 sum = ivec3(partly[id & 1u].second, gl_LocalInvocationIndex);
    uint weight = gl_WorkGroupID.y * gl_WorkGroupSize.x;
    for (int round = 0; round < ROUNDS + 1; round++) {
        switch (samples[id + round].position[round % 3] & 3) {
        case 0:
            continue;
        case 1:
            sum.y = ~sum.y;
        default:
            sum += weigh(samples[id + round], weight);
        }
        if (weight > 40u && sum.x != 0) {
            break;
        }
    }
    sums[id] = sum;
    sums[id + 1][id % 3] = int(calls);
    total = weight;
    // The spare buffer stays as it is.
}
