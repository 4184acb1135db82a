// Preloaded by scripts/drivers, it lets a program make its pipelines on a device that cannot record or run commands.
#define NOTHING(name) \
    __attribute__((visibility("default"))) int name(void) { return 0; }

NOTHING(vkBeginCommandBuffer)
NOTHING(vkCmdBeginRendering)
NOTHING(vkCmdBindDescriptorSets)
NOTHING(vkCmdBindPipeline)
NOTHING(vkCmdBindVertexBuffers)
NOTHING(vkCmdCopyBufferToImage)
NOTHING(vkCmdCopyImageToBuffer)
NOTHING(vkCmdDispatch)
NOTHING(vkCmdDraw)
NOTHING(vkCmdEndRendering)
NOTHING(vkCmdPipelineBarrier)
NOTHING(vkCmdPushConstants)
NOTHING(vkEndCommandBuffer)
NOTHING(vkQueueSubmit)
NOTHING(vkQueueWaitIdle)
