layout(vertices = 4) out;

uniform float level;
in vec2 corner[];
out vec2 control_point[];

void main() {
    control_point[gl_InvocationID] = corner[gl_InvocationID];
    gl_TessLevelOuter = float[](level, level, level, level);
    gl_TessLevelInner = float[](level, level);
}
