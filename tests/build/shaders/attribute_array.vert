in float weights[2];
