// `FramelessSettings`
uniform float share;
uniform float period;
uniform float blend;
uniform uint tile;
