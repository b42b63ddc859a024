layout(triangles, invocations = 6) in;
layout(triangle_strip, max_vertices = 3) out;

uniform mat4 faces[6];
out vec3 from_light;

void main() {
    for (int i = 0; i < 3; i++) {
        gl_Layer = gl_InvocationID;
        from_light = gl_in[i].gl_Position.xyz;
        gl_Position = faces[gl_InvocationID] * gl_in[i].gl_Position;
        EmitVertex();
    }
}
