// How much of the sun a layer of cloud hides from each point of the ground.
uniform float seconds;

in vec2 uv;
out vec4 shade;

// Returns the cloud's density at a point: four octaves of a wave pattern.
float density(vec3 position) {
    float sum = 0.0;
    for (float weight = 0.5; weight > 0.05; weight *= 0.5) {
        sum += weight * sin(position.x + 1.3 * sin(position.z + position.y)) * sin(position.z + 1.3 * sin(position.x - position.y));
        position = mat3(1.6, 0.0, 1.2, 0.0, 2.0, 0.0, -1.2, 0.0, 1.6) * position + 1.7;
    }
    return max(sum, 0.0);
}

void main() {
    vec3 ground = vec3(14.0 * uv.x + 0.1 * seconds, 0.0, 14.0 * uv.y);
    float thickness = 0.0;
    for (float height = 0.0; height < 1.0; height += 1.0 / 16.0) {
        thickness += density(ground + height * vec3(-0.6, 0.64, 0.48));
    }
    shade = vec4(1.0 - exp(-thickness));
}
