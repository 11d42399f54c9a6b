//! Prompts and resources, as a test asks for them.

use rmcp::model::{
    ArgumentInfo, CompleteRequestParams, GetPromptRequestParams, GetPromptResponse, Prompt,
    PromptMessage, ReadResourceRequestParams, ReadResourceResponse, Reference, Resource,
    ResourceContents, ResourceTemplate,
};
use rmcp::{ErrorData, ServerHandler};
use serde_json::Value;

use super::{Client, incomplete, object};

impl Client {
    /// The first page of `prompts/list`.
    pub async fn prompts(&self) -> Result<Vec<Prompt>, ErrorData> {
        Ok(self
            .handler
            .list_prompts(None, self.request())
            .await?
            .prompts)
    }

    /// The messages of the prompt `name`. `arguments` is a JSON object.
    pub async fn prompt(
        &self,
        name: &str,
        arguments: Value,
    ) -> Result<Vec<PromptMessage>, ErrorData> {
        let params = GetPromptRequestParams::new(name).with_arguments(object(arguments)?);
        match self.handler.get_prompt(params, self.request()).await? {
            GetPromptResponse::Complete(result) => Ok(result.messages),
            other => Err(incomplete(other)),
        }
    }

    /// The first page of `resources/list`.
    pub async fn resources(&self) -> Result<Vec<Resource>, ErrorData> {
        Ok(self
            .handler
            .list_resources(None, self.request())
            .await?
            .resources)
    }

    /// The first page of `resources/templates/list`.
    pub async fn resource_templates(&self) -> Result<Vec<ResourceTemplate>, ErrorData> {
        let page = self.handler.list_resource_templates(None, self.request());
        Ok(page.await?.resource_templates)
    }

    /// The contents of the resource at `uri`.
    pub async fn read(&self, uri: &str) -> Result<Vec<ResourceContents>, ErrorData> {
        let params = ReadResourceRequestParams::new(uri);
        match self.handler.read_resource(params, self.request()).await? {
            ReadResourceResponse::Complete(result) => Ok(result.contents),
            other => Err(incomplete(other)),
        }
    }

    /// The values that are offered to a user who has `typed` the start of an argument.
    pub async fn complete(
        &self,
        of: Reference,
        argument: &str,
        typed: &str,
    ) -> Result<Vec<String>, ErrorData> {
        let params = CompleteRequestParams::new(of, ArgumentInfo::new(argument, typed));
        let result = self.handler.complete(params, self.request()).await?;
        Ok(result.completion.values)
    }
}
