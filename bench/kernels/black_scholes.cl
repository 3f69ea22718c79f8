// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
float normal_cdf(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

__kernel void black_scholes(__global float *call, __global const float *price,
                            __global const float *strike, __global const float *years, float rate,
                            float volatility, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        float spread = volatility * sqrt(years[i]);
        float d1 =
            (log(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) /
            spread;
        call[i] =
            price[i] * normal_cdf(d1) - strike[i] * exp(-rate * years[i]) * normal_cdf(d1 - spread);
    }
}
