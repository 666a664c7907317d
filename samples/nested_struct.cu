#if defined(__CUDACC_RTC__) && !defined(offsetof)
#define offsetof(type, member) __INTADDR__(&((type*)0)->member)
#endif

// Makes the arithmetic around it wrap on overflow, which C++ defines only for unsigned numbers.
__device__ inline unsigned int wrapping(int x) { return x; }

struct Vec2
{
    float X;
    float Y;
};
static_assert(sizeof(Vec2) == 8);
static_assert(offsetof(Vec2, Y) == 4);

// From Python, an array of these is np.zeros(n, module.dtype("Particle")).
struct Particle
{
    Vec2 Position;
    Vec2 Velocity;
    int Bounces;

    __device__ void Bounce();
};
static_assert(sizeof(Particle) == 20);
static_assert(offsetof(Particle, Velocity) == 8);
static_assert(offsetof(Particle, Bounces) == 16);

static __device__ Vec2 make_Vec2(float x, float y)
{
    return {x, y};
}

static __device__ Vec2 operator+(Vec2 a, Vec2 b)
{
    return make_Vec2(a.X + b.X, a.Y + b.Y);
}

static __device__ Vec2 operator*(Vec2 v, float scale)
{
    return make_Vec2(v.X * scale, v.Y * scale);
}

// Reflects it off the floor, which lies at Y = 0.
__device__ inline void Particle::Bounce()
{
    Position.Y = -Position.Y;
    Velocity.Y = -Velocity.Y;
    Bounces = wrapping(Bounces) + 1;
}

// Moves every particle on by one step of time.
extern "C" __global__ void Step(Particle* particles, int particlesLen0, Vec2 gravity, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= particlesLen0)
        return;

    Particle particle = particles[i];
    particle.Velocity = particle.Velocity + gravity * dt;
    particle.Position = particle.Position + particle.Velocity * dt;
    if (particle.Position.Y < 0.0f)
        particle.Bounce();
    particles[i] = particle;
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Step(dim3 grid, dim3 block, cudaStream_t stream, Particle* particles, int particlesLen0,
    Vec2 gravity, float dt)
{
    Step<<<grid, block, 0, stream>>>(particles, particlesLen0, gravity, dt);
    return cudaGetLastError();
}
#endif
