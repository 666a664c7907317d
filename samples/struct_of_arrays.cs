using Cudafy;

// One array for each channel, so that neighbouring threads read neighbouring memory.
// From Python, pass a dict or a dataclass of three arrays.
[Cudafy]
public struct Planes
{
    public float[] Red;
    public float[] Green;
    public float[] Blue;

    public int Count => Red.Length;

    // Brightness as the eye sees it, by the weights of Rec. 709.
    public float Luma(int i) => 0.2126f * Red[i] + 0.7152f * Green[i] + 0.0722f * Blue[i];
}

public class Colours
{
    // Moves each pixel toward grey: an amount of 0 changes nothing, and 1 leaves no colour.
    [Cudafy]
    public static void Desaturate(GThread thread, Planes image, float amount)
    {
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= image.Count)
            return;

        float grey = image.Luma(i);
        image.Red[i] += amount * (grey - image.Red[i]);
        image.Green[i] += amount * (grey - image.Green[i]);
        image.Blue[i] += amount * (grey - image.Blue[i]);
    }
}
