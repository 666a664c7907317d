namespace Cudafy.WarpShuffleFunctions;

// Reads a value from another lane of the warp. The lanes that reach the call together take part.
public static class WarpFuncs
{
    [Inline] public static int Shuffle(this GThread thread, int var, int srcLane, int width = 32) =>
        ShuffleAmong(ActiveMask(), var, srcLane, width);
    [Inline] public static int ShuffleUp(this GThread thread, int var, uint delta, int width = 32) =>
        ShuffleUpAmong(ActiveMask(), var, delta, width);
    [Inline] public static int ShuffleDown(this GThread thread, int var, uint delta, int width = 32) =>
        ShuffleDownAmong(ActiveMask(), var, delta, width);
    [Inline] public static int ShuffleXor(this GThread thread, int var, int laneMask, int width = 32) =>
        ShuffleXorAmong(ActiveMask(), var, laneMask, width);
    [Inline] public static float Shuffle(this GThread thread, float var, int srcLane, int width = 32) =>
        ShuffleAmong(ActiveMask(), var, srcLane, width);
    [Inline] public static float ShuffleUp(this GThread thread, float var, uint delta, int width = 32) =>
        ShuffleUpAmong(ActiveMask(), var, delta, width);
    [Inline] public static float ShuffleDown(this GThread thread, float var, uint delta, int width = 32) =>
        ShuffleDownAmong(ActiveMask(), var, delta, width);
    [Inline] public static float ShuffleXor(this GThread thread, float var, int laneMask, int width = 32) =>
        ShuffleXorAmong(ActiveMask(), var, laneMask, width);

    [Intrinsic("active_mask")] static extern uint ActiveMask();
    [Intrinsic("shuffle")] static extern int ShuffleAmong(uint mask, int value, int srcLane, int width);
    [Intrinsic("shuffle_up")] static extern int ShuffleUpAmong(uint mask, int value, uint delta, int width);
    [Intrinsic("shuffle_down")] static extern int ShuffleDownAmong(uint mask, int value, uint delta, int width);
    [Intrinsic("shuffle_xor")] static extern int ShuffleXorAmong(uint mask, int value, int laneMask, int width);
    [Intrinsic("shuffle")] static extern float ShuffleAmong(uint mask, float value, int srcLane, int width);
    [Intrinsic("shuffle_up")] static extern float ShuffleUpAmong(uint mask, float value, uint delta, int width);
    [Intrinsic("shuffle_down")] static extern float ShuffleDownAmong(uint mask, float value, uint delta, int width);
    [Intrinsic("shuffle_xor")] static extern float ShuffleXorAmong(uint mask, float value, int laneMask, int width);
}
