// The kernels of kernels.cs, as one would write them in C for one core.

void Add(const float* a, const float* b, float* c, int n)
{
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}

void Stencil(const float* u, float* v, int n)
{
    for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
            v[y * n + x] = 0.25f * (u[(y - 1) * n + x] + u[(y + 1) * n + x] + u[y * n + x - 1] + u[y * n + x + 1]);
}

void Reduce(const float* a, float* sums, int n)
{
    for (int block = 0; block < n / 256; block++)
    {
        float sum = 0;
        for (int i = 0; i < 256; i++)
            sum += a[block * 256 + i];
        sums[block] = sum;
    }
}
