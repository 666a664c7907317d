#if defined(__CUDACC_RTC__) && !defined(offsetof)
#define offsetof(type, member) __INTADDR__(&((type*)0)->member)
#endif

// A fully connected layer of sigmoid neurons.
struct Layer
{
    // One row for each neuron, one column for each input.
    float* Weights;
    int WeightsLen0;
    int WeightsLen1;
    float* Biases;
    int BiasesLen0;

    __device__ int get_Neurons() const { return WeightsLen0; }
    __device__ int get_Inputs() const { return WeightsLen1; }
};
static_assert(sizeof(Layer) == 32);
static_assert(offsetof(Layer, Biases) == 16);

static __device__ float Sigmoid(float x)
{
    return 1.0f / (1.0f + expf(-x));
}

// One thread for each neuron.
extern "C" __global__ void Forward(Layer layer, const float* inputs, int inputsLen0, float* outputs, int outputsLen0)
{
    int neuron = blockIdx.x * blockDim.x + threadIdx.x;
    if (neuron >= layer.get_Neurons())
        return;

    float sum = layer.Biases[neuron];
    for (int input = 0; input < layer.get_Inputs(); input++)
        sum += layer.Weights[neuron * layer.WeightsLen1 + input] * inputs[input];
    outputs[neuron] = Sigmoid(sum);
}

// The loss's slope by a neuron's weighted sum, from its slope by the neuron's output.
static __device__ float Delta(float output, float error)
{
    return error * output * (1.0f - output);
}

// Passes the errors back to the layer before. One thread for each input.
extern "C" __global__ void Backward(Layer layer, const float* outputs, int outputsLen0,
    const float* errors, int errorsLen0, float* inputErrors, int inputErrorsLen0)
{
    int input = blockIdx.x * blockDim.x + threadIdx.x;
    if (input >= layer.get_Inputs())
        return;

    float sum = 0.0f;
    for (int neuron = 0; neuron < layer.get_Neurons(); neuron++)
        sum += layer.Weights[neuron * layer.WeightsLen1 + input] * Delta(outputs[neuron], errors[neuron]);
    inputErrors[input] = sum;
}

// Moves the weights down the gradient. One thread for each neuron.
extern "C" __global__ void Update(Layer layer, const float* inputs, int inputsLen0,
    const float* outputs, int outputsLen0, const float* errors, int errorsLen0, float rate)
{
    int neuron = blockIdx.x * blockDim.x + threadIdx.x;
    if (neuron >= layer.get_Neurons())
        return;

    float step = rate * Delta(outputs[neuron], errors[neuron]);
    layer.Biases[neuron] -= step;
    for (int input = 0; input < layer.get_Inputs(); input++)
        layer.Weights[neuron * layer.WeightsLen1 + input] -= step * inputs[input];
}

#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
extern "C" cudaError_t launch_Forward(dim3 grid, dim3 block, cudaStream_t stream, Layer layer,
    const float* inputs, int inputsLen0, float* outputs, int outputsLen0)
{
    Forward<<<grid, block, 0, stream>>>(layer, inputs, inputsLen0, outputs, outputsLen0);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_Backward(dim3 grid, dim3 block, cudaStream_t stream, Layer layer,
    const float* outputs, int outputsLen0, const float* errors, int errorsLen0, float* inputErrors, int inputErrorsLen0)
{
    Backward<<<grid, block, 0, stream>>>(layer, outputs, outputsLen0, errors, errorsLen0, inputErrors, inputErrorsLen0);
    return cudaGetLastError();
}

extern "C" cudaError_t launch_Update(dim3 grid, dim3 block, cudaStream_t stream, Layer layer,
    const float* inputs, int inputsLen0, const float* outputs, int outputsLen0, const float* errors, int errorsLen0,
    float rate)
{
    Update<<<grid, block, 0, stream>>>(layer, inputs, inputsLen0, outputs, outputsLen0, errors, errorsLen0, rate);
    return cudaGetLastError();
}
#endif
