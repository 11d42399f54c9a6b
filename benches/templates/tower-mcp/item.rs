        ToolBuilder::new("$name")
            .description("$head $guide")
            .handler(|arguments: $Name| async move {
                let $Name { $target, $filter, limit, $flag, detail } = arguments;
                Ok(CallToolResult::text($body))
            })
            .build(),
