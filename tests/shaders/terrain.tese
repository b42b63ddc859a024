layout(quads, equal_spacing, WINDING) in;

uniform mat4 camera;
uniform sampler2D heights;
in vec2 control_point[];
out vec3 world;

void main() {
    vec2 near = mix(control_point[0], control_point[1], gl_TessCoord.x);
    vec2 far = mix(control_point[2], control_point[3], gl_TessCoord.x);
    vec2 ground = mix(near, far, gl_TessCoord.y);
    // The centres of the outermost texels lie on the ground's edges.
    vec2 texels = vec2(textureSize(heights, 0));
    world = vec3(ground, texture(heights, mix(vec2(0.5), texels - 0.5, 0.5 * ground + 0.5) / texels).r);
    gl_Position = camera * vec4(world, 1.0);
}
