using System;
using Cudafy;

// A fully connected layer of sigmoid neurons.
[Cudafy]
public struct Layer
{
    // One row for each neuron, one column for each input.
    public float[,] Weights;
    public float[] Biases;

    public int Neurons => Weights.GetLength(0);
    public int Inputs => Weights.GetLength(1);
}

// One step of training is Forward, Backward and then Update.
public class Backpropagation
{
    static float Sigmoid(float x) => 1 / (1 + MathF.Exp(-x));

    // The loss's slope by a neuron's weighted sum, from its slope by the neuron's output.
    static float Delta(float output, float error) => error * output * (1 - output);

    // One thread for each neuron.
    [Cudafy]
    public static void Forward(GThread thread, Layer layer, float[] inputs, float[] outputs)
    {
        int neuron = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (neuron >= layer.Neurons)
            return;

        float sum = layer.Biases[neuron];
        for (int input = 0; input < layer.Inputs; input++)
            sum += layer.Weights[neuron, input] * inputs[input];
        outputs[neuron] = Sigmoid(sum);
    }

    // Passes the errors back to the layer before. One thread for each input.
    [Cudafy]
    public static void Backward(GThread thread, Layer layer, float[] outputs, float[] errors, float[] inputErrors)
    {
        int input = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (input >= layer.Inputs)
            return;

        float sum = 0;
        for (int neuron = 0; neuron < layer.Neurons; neuron++)
            sum += layer.Weights[neuron, input] * Delta(outputs[neuron], errors[neuron]);
        inputErrors[input] = sum;
    }

    // Moves the weights down the gradient. One thread for each neuron.
    [Cudafy]
    public static void Update(GThread thread, Layer layer, float[] inputs, float[] outputs, float[] errors, float rate)
    {
        int neuron = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (neuron >= layer.Neurons)
            return;

        float step = rate * Delta(outputs[neuron], errors[neuron]);
        layer.Biases[neuron] -= step;
        for (int input = 0; input < layer.Inputs; input++)
            layer.Weights[neuron, input] -= step * inputs[input];
    }
}
