#version 450
#extension GL_ARB_separate_shader_objects : enable

layout(set = 0, binding = 0) uniform Frame { float weights[2]; float last; } frame;
layout(set = 1, binding = 0) uniform Material { float weights[2]; float last; } material;
layout(set = 2, binding = 0) readonly buffer First { float weights[2]; float last; } first;
layout(set = 3, binding = 0) readonly buffer Second { float weights[2]; float last; } second;
layout(set = 1, binding = 1) uniform sampler2D albedo;
layout(push_constant) uniform Pushed { float weights[2]; float last; } pushed;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float stored = 10.0 * first.weights[1] + second.weights[1];
    color = texture(albedo, uv) * vec4(frame.weights[1], material.weights[1], pushed.weights[1], stored);
    color *= frame.last * material.last * pushed.last * first.last * second.last;
}
