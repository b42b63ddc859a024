uniform sampler2D source;
uniform float radius;
